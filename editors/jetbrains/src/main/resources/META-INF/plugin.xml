<idea-plugin>
  <id>tacit.assistant</id>
  <name>Tacit</name>
  <vendor>Tacit</vendor>
  <description>
    A coding assistant that runs on your own model server, and learns from the edits that you keep,
    change or throw away. It needs LSP4IJ 0.20.0 or later.
  </description>

  <depends>com.intellij.modules.platform</depends>
  <depends>com.redhat.devtools.lsp4ij</depends>

  <extensions defaultExtensionNs="com.redhat.devtools.lsp4ij">
    <server id="tacit" name="Tacit" factoryClass="tacit.ide.ServerFactory">
      <description>Tacit's language server. It is set up in Settings | Tools | Tacit.</description>
    </server>
    <fileNamePatternMapping patterns="*" serverId="tacit"/>
  </extensions>

  <extensions defaultExtensionNs="com.intellij">
    <applicationService serviceImplementation="tacit.ide.TacitApplication"/>
    <projectService serviceImplementation="tacit.ide.TacitProject"/>
    <projectConfigurable id="tacit" parentId="tools" displayName="Tacit" nonDefaultProject="true"
                         instance="tacit.ide.SettingsPage"/>
    <toolWindow id="Tacit" anchor="right" icon="/icons/tacit.svg"
                factoryClass="tacit.ide.TacitToolWindow"/>
    <statusBarWidgetFactory id="Tacit" implementation="tacit.ide.StatusWidgetFactory"/>
    <notificationGroup id="Tacit" displayType="BALLOON"/>
    <intentionAction>
      <language/>
      <className>tacit.ide.FixIntention</className>
      <category>Tacit</category>
      <skipBeforeAfter>true</skipBeforeAfter>
    </intentionAction>
  </extensions>

  <actions>
    <!-- It has no text, which keeps it out of Find Action. -->
    <action id="Tacit.Offer" class="tacit.ide.OfferAction"/>
    <group id="Tacit.Menu" text="Tacit" popup="true">
      <action id="Tacit.EDIT" class="tacit.ide.TacitAction" text="Tacit: Edit with an Instruction…">
        <keyboard-shortcut keymap="$default" first-keystroke="alt I"/>
        <keyboard-shortcut keymap="Mac OS X 10.5+" first-keystroke="control alt shift I" replace-all="true"/>
      </action>
      <action id="Tacit.FIX" class="tacit.ide.TacitAction" text="Tacit: Fix"/>
      <action id="Tacit.DOCUMENT" class="tacit.ide.TacitAction" text="Tacit: Document"/>
      <action id="Tacit.TYPES" class="tacit.ide.TacitAction" text="Tacit: Add Types"/>
      <action id="Tacit.SIMPLIFY" class="tacit.ide.TacitAction" text="Tacit: Simplify"/>
      <action id="Tacit.GENERATE" class="tacit.ide.TacitAction" text="Tacit: Generate Code Here"/>
      <action id="Tacit.TEST" class="tacit.ide.TacitAction" text="Tacit: Write Tests"/>
      <action id="Tacit.EXPLAIN" class="tacit.ide.TacitAction" text="Tacit: Explain"/>
      <separator/>
      <action id="Tacit.SHOW_SUGGESTION" class="tacit.ide.TacitAction" text="Tacit: Show Suggestion"/>
      <action id="Tacit.ACCEPT" class="tacit.ide.TacitAction" text="Tacit: Accept Suggestion"/>
      <action id="Tacit.REJECT" class="tacit.ide.TacitAction" text="Tacit: Reject Suggestion"/>
      <action id="Tacit.REFINE" class="tacit.ide.TacitAction" text="Tacit: Refine Suggestion…"/>
      <separator/>
      <action id="Tacit.CHAT" class="tacit.ide.TacitAction" text="Tacit: Open Chat">
        <keyboard-shortcut keymap="$default" first-keystroke="alt shift K"/>
        <keyboard-shortcut keymap="Mac OS X 10.5+" first-keystroke="control alt shift K" replace-all="true"/>
      </action>
      <action id="Tacit.NEW_CHAT" class="tacit.ide.TacitAction" text="Tacit: New Chat"/>
      <action id="Tacit.LESSONS" class="tacit.ide.TacitAction" text="Tacit: Show Lessons"/>
      <separator/>
      <action id="Tacit.SET_UP" class="tacit.ide.TacitAction" text="Tacit: Set Up Model…"/>
      <action id="Tacit.RESTART" class="tacit.ide.TacitAction" text="Tacit: Restart Language Server"/>
      <add-to-group group-id="EditorPopupMenu" anchor="last"/>
      <add-to-group group-id="ToolsMenu" anchor="last"/>
    </group>
  </actions>
</idea-plugin>
