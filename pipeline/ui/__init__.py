"""The browser app. It only draws, and nothing else imports Streamlit."""
