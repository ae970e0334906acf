"""Speed beside the plain method, or beside another program, in one process."""
