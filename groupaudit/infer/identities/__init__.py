"""What could be an identity although no option and no conventional name says so, and how likely that is."""
