"""Group chats of models that end in a verdict."""
