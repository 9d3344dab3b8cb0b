"""The local judge: a small sentence encoder and word matching. No key, no GPU, English only."""
