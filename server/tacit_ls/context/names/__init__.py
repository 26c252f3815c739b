"""From a name in the code to the definition that it means."""
