"""Reading what a model wrote. The result is right, or it is a Refusal that says why."""
