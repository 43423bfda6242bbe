"""Give each row its values: identities, content, labels and times."""
