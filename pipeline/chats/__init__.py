"""Chats, their turns and traces, and the threads that run them."""
