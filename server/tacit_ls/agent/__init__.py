"""From what the user wants, through a prompt and the model's reply, to a Change."""
