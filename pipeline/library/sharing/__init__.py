"""What the owner shares with whom, each reader's copies, and the room that a person may take."""
