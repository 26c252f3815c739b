import org.jetbrains.intellij.platform.gradle.tasks.VerifyPluginTask.FailureLevel

plugins {
    java
    id("org.jetbrains.intellij.platform") version "2.18.1"
}

version = "0.1.0"

repositories {
    mavenCentral()
    intellijPlatform { defaultRepositories() }
}

// LSP4J and Gson come with LSP4IJ and the IDE. A copy of either in the plugin would clash with those.
dependencies {
    intellijPlatform {
        intellijIdeaCommunity("2024.2")
        plugin("com.redhat.devtools.lsp4ij", "0.20.0")
        pluginVerifier()
    }
}

intellijPlatform {
    buildSearchableOptions = false
    instrumentCode = false
    pluginConfiguration {
        ideaVersion {
            sinceBuild = "242"
            untilBuild = provider { null }
        }
    }
    pluginVerification {
        failureLevel = listOf(
            FailureLevel.COMPATIBILITY_PROBLEMS,
            FailureLevel.INVALID_PLUGIN,
            FailureLevel.MISSING_DEPENDENCIES,
        )
        // The oldest that is supported and a recent one. Each is a download of about a gigabyte.
        ides {
            create("IC", "2024.2")
            create("IU", "2026.1")
        }
    }
}

tasks.compileJava {
    options.release = 17
    options.encoding = "UTF-8"
}

// The plugin carries the server's wheel, to install it on first run.
tasks.processResources {
    val wheels = fileTree("build/wheel") { include("*.whl") }
    from(wheels) {
        into("server")
        rename { "tacit.whl" }
    }
    doFirst {
        check(wheels.files.size == 1) { "The server's wheel is missing. Build with `make jetbrains`." }
    }
}
