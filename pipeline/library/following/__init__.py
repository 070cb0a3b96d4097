"""Followed folders: finding their files, syncing them, and watching them while the app runs."""
