"""Who may use the app: the owner's account, tokens, and the people who sign in."""
