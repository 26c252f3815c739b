"""Setting Tacit up, and finding what is wrong with it."""
