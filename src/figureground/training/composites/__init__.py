"""Generated examples: cut-outs over photos, with known alpha."""
