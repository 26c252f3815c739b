package tacit.ide;

import com.intellij.codeInsight.daemon.impl.DaemonCodeAnalyzerEx;
import com.intellij.lang.annotation.HighlightSeverity;
import com.intellij.openapi.application.ApplicationManager;
import com.intellij.openapi.command.WriteCommandAction;
import com.intellij.openapi.editor.Document;
import com.intellij.openapi.editor.Editor;
import com.intellij.openapi.fileEditor.FileDocumentManager;
import com.intellij.openapi.project.Project;
import com.intellij.openapi.util.Computable;
import com.intellij.openapi.vfs.VfsUtil;
import com.intellij.openapi.vfs.VirtualFile;
import com.redhat.devtools.lsp4ij.LSPIJUtils;
import com.redhat.devtools.lsp4ij.client.features.FileUriSupport;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import tacit.core.Failure;
import tacit.core.Ide;
import tacit.core.Place;

/** The IDE's documents, by the URIs under which LSP4IJ tells the server of them. */
final class Documents {
  private Documents() {}

  static Optional<VirtualFile> file(String uri) {
    return Optional.ofNullable(FileUriSupport.DEFAULT.findFileByUri(uri));
  }

  static Optional<String> text(String uri) {
    return document(uri).map(Document::getText);
  }

  static boolean isUnsaved(String uri) {
    return document(uri).filter(FileDocumentManager.getInstance()::isDocumentUnsaved).isPresent();
  }

  static Optional<Place> placeIn(Project project, Editor editor) {
    return reading(() -> Optional.ofNullable(localFile(editor)).map(file -> new Place(
        FileUriSupport.DEFAULT.toString(file),
        editor.getDocument().getText(),
        editor.getSelectionModel().getSelectionStart(),
        editor.getSelectionModel().getSelectionEnd(),
        problemsIn(project, editor))));
  }

  /** Null for a library's source, a console, or a side of a diff. */
  static VirtualFile localFile(Editor editor) {
    VirtualFile file = FileDocumentManager.getInstance().getFile(editor.getDocument());
    return file != null && file.isInLocalFileSystem() ? file : null;
  }

  /** What the inspections have found on the selected lines so far. It needs read access. */
  static List<Place.Problem> problemsIn(Project project, Editor editor) {
    Document document = editor.getDocument();
    int first = document.getLineNumber(editor.getSelectionModel().getSelectionStart());
    int last = document.getLineNumber(editor.getSelectionModel().getSelectionEnd());
    int start = document.getLineStartOffset(first);
    int end = document.getLineEndOffset(last);
    var problems = new ArrayList<Place.Problem>();
    DaemonCodeAnalyzerEx.processHighlights(
        document, project, HighlightSeverity.WEAK_WARNING, start, end, found -> {
          if (found.getDescription() != null) {
            problems.add(new Place.Problem(
                found.getStartOffset(), found.getEndOffset(), found.getDescription(),
                found.getInspectionToolId()));
          }
          return true;
        });
    return problems;
  }

  static void edit(Project project, List<Ide.FileEdit> edits, List<Ide.Move> moves) {
    var changes = new LinkedHashMap<Document, List<Ide.Replacement>>();
    edits.forEach(edit -> changes.put(writable(edit.uri()), edit.replacements()));
    WriteCommandAction.runWriteCommandAction(project, "Accept Tacit's Suggestion", null, () -> {
      changes.forEach((document, replacements) -> replacements.forEach(each ->
          document.replaceString(each.start(), each.end(), each.text())));
      moves.forEach(Documents::move);
    });
  }

  private static void move(Ide.Move move) {
    VirtualFile file =
        file(move.uri()).orElseThrow(() -> new Failure("no_such_file", "the file is gone"));
    try {
      if (move.newUri() == null) {
        file.delete(Documents.class);
        return;
      }
      Path target = Path.of(URI.create(move.newUri()));
      VirtualFile folder = VfsUtil.createDirectories(target.getParent().toString());
      String name = target.getFileName().toString();
      if (!folder.equals(file.getParent())) {
        if (folder.findChild(file.getName()) != null) {
          file.rename(Documents.class, name);
        }
        file.move(Documents.class, folder);
      }
      file.rename(Documents.class, name);
    } catch (IOException error) {
      throw new Failure("unwritable", error.getMessage());
    }
  }

  private static Document writable(String uri) {
    try {
      if (file(uri).isEmpty()) {
        LSPIJUtils.createFile(uri);
      }
    } catch (IOException error) {
      throw new Failure("unwritable", "the file cannot be created: " + error.getMessage());
    }
    return document(uri).filter(Document::isWritable)
        .orElseThrow(() -> new Failure("unwritable", "the file is read-only"));
  }

  private static Optional<Document> document(String uri) {
    return file(uri)
        .map(file -> reading(() -> FileDocumentManager.getInstance().getDocument(file)));
  }

  private static <T> T reading(Computable<T> work) {
    return ApplicationManager.getApplication().runReadAction(work);
  }
}
