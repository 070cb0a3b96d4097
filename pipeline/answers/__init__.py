"""From passages to a reply: grading, quoting, writing and reviewing, and the replies that need no search."""
