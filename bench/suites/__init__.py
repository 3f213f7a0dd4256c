"""A paper's tables: what each cell asks for, and our figure beside the published one."""
