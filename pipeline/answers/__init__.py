"""From passages to a reply: quoting, writing and reviewing, and the replies that need no search."""
