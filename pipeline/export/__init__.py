"""Results in a form that can be sent on: text for a mail, and a Word document."""
