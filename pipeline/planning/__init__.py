"""Works out what a message asks for, before anything is searched."""
