rootProject.name = "tacit"
