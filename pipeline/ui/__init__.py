"""The browser app. It only draws."""
