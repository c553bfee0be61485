"""The jobs behind the browser app. They keep nothing of any one user's work."""
