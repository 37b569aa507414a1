"""Which words two corpora, or two models, use differently."""
