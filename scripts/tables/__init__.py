"""Scripts that write the tables of model formats, from the packages that their makers publish."""
