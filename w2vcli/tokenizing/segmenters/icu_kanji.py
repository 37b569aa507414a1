"""Han characters without kana, cut as Japanese."""

from w2vcli.tokenizing.segmenters.icu import load

__all__ = ["load"]
