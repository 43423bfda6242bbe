"""What each command returns, and the document that it reads as."""
