package tacit.core.setup;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import tacit.core.Failure;

/** The server's wheel, which the plugin's jar carries. */
record Wheel(byte[] content) {
  static Wheel carried() throws IOException {
    try (InputStream stream = Wheel.class.getResourceAsStream("/server/tacit.whl")) {
      if (stream == null) {
        throw new Failure("failed", "This build has no server. Build it with `make jetbrains`.");
      }
      return new Wheel(stream.readAllBytes());
    }
  }

  String hash() {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content));
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError("Every Java has SHA-256.", impossible);
    }
  }

  /** pip wants the package and its version in the file's name. The wheel's metadata has both. */
  Path writeInto(Path folder) throws IOException {
    try (var zip = new ZipInputStream(new ByteArrayInputStream(content))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (entry.getName().matches("[\\w.+-]+\\.dist-info/WHEEL")) {
          String name = entry.getName().replace(".dist-info/WHEEL", "-py3-none-any.whl");
          return Files.write(folder.resolve(name), content);
        }
      }
    }
    throw new IOException("the plugin's copy of the server is damaged");
  }
}
