"""Drawing words: the explorer's page, and figures for a paper."""
