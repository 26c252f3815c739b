"""What only an IDE or GitHub can run: the glue, plugin.xml, the template and the workflow."""

import json
import re
import subprocess
from xml.etree import ElementTree

import pytest

from tacit_ls import __version__
from tests.jetbrains import java

MANIFEST = ElementTree.parse(java.RESOURCES / "META-INF" / "plugin.xml").getroot()
# Where each kind of element names a class, what that must be, and how the IDE makes one.
EXTENSION_POINTS = {
    "server": ("factoryClass", "com.redhat.devtools.lsp4ij.LanguageServerFactory", ""),
    "applicationService": ("serviceImplementation", "Object", ""),
    "projectService": ("serviceImplementation", "com.intellij.openapi.Disposable", "project"),
    "projectConfigurable": ("instance", "com.intellij.openapi.options.Configurable", "project"),
    "toolWindow": ("factoryClass", "com.intellij.openapi.wm.ToolWindowFactory", ""),
    "statusBarWidgetFactory": ("implementation", "com.intellij.openapi.wm.StatusBarWidgetFactory", ""),
    "intentionAction": ("className", "com.intellij.codeInsight.intention.IntentionAction", ""),
    "action": ("class", "com.intellij.openapi.actionSystem.AnAction", ""),
}  # fmt: skip


def constant(file, name):
    return re.search(rf'{name} = "(.*)";', (java.SOURCES / file).read_text())[1]


def test_the_glue_compiles_and_each_class_in_the_manifest_fits_its_extension_point(core, tmp_path):
    named = {
        f"{needed} made = new {each.get(field) or each.findtext(field)}({argument});"
        for tag, (field, needed, argument) in EXTENSION_POINTS.items()
        for each in MANIFEST.iter(tag)
    }
    mentioned = set(re.findall(r"tacit\.ide\.\w+", ElementTree.tostring(MANIFEST, "unicode")))
    assert len(named) == len(mentioned)
    check = tmp_path / "Manifest.java"
    body = "".join(f"{{ {each} }}\n" for each in named)
    check.write_text(f"class Manifest {{ com.intellij.openapi.project.Project project;\n{body}}}")
    declared = java.declared_sources(tmp_path / "declared")
    glue = (java.SOURCES / "ide").glob("*.java")

    java.javac([*declared, *glue, check], tmp_path / "classes", core, lint="all,-serial")


def test_the_manifest_has_each_action_and_the_ids_and_files_that_the_code_asks_for():
    actions = re.findall(r"^  ([A-Z_]+),?$", (java.SOURCES / "core/Action.java").read_text(), re.M)
    findable = {each.get("id") for each in MANIFEST.iter("action") if each.get("text")}
    assert findable == {f"Tacit.{name}" for name in actions}

    for tag, file, name in [
        ("action", "core/lsp/Offer.java", "ACTION"),
        ("server", "ide/TacitProject.java", "SERVER_ID"),
        ("toolWindow", "ide/TacitProject.java", "TOOL_WINDOW_ID"),
        ("notificationGroup", "ide/TacitProject.java", "NOTIFICATION_GROUP_ID"),
        ("statusBarWidgetFactory", "ide/StatusWidgetFactory.java", "ID"),
    ]:
        assert constant(file, name) in [each.get("id") for each in MANIFEST.iter(tag)]
    assert (java.RESOURCES / MANIFEST.find(".//toolWindow").get("icon").lstrip("/")).is_file()
    intention = MANIFEST.findtext(".//className").rpartition(".")[2]
    assert (java.RESOURCES / "intentionDescriptions" / intention / "description.html").is_file()
    assert f'\nversion = "{__version__}"\n' in (java.PLUGIN / "build.gradle.kts").read_text()


def test_the_template_has_what_lsp4ij_reads_and_leaves_the_review_to_the_server():
    folder = java.PLUGIN / "lsp4ij-template"
    template = json.loads((folder / "template.json").read_text())

    assert template["programArgs"] == {"default": "tacit lsp"}
    assert [each["fileType"]["patterns"] for each in template["fileTypeMappings"]] == [["*"]]
    # Its absence would mean no PATH, and none of the TACIT_ variables.
    assert template["env"]["includeSystemEnvironmentVariables"]
    assert not (folder / "initializationOptions.json").exists()


def test_the_workflows_pass_actionlint():
    actionlint = java.TOOLS / "bin" / "actionlint"
    if not actionlint.exists():
        pytest.skip("needs actionlint: run `make tools`")
    workflows = sorted((java.ROOT / ".github" / "workflows").iterdir())

    done = subprocess.run([actionlint, *workflows], capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (0, "")
