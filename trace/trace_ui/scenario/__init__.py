"""What the user does and what must stay true: the models behind scenario files and their JSON Schema."""
