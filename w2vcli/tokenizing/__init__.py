"""From records to tokens: the recipe, cleaning, and cutting into words."""
