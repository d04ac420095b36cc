"""The doors: thin translations to the kernel and the agent, with no rules of their own."""
