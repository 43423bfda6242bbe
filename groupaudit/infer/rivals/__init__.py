"""Look at the finished data for another reading that would change the verdict, and ask if there is one."""
