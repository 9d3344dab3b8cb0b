"""The local judge for people who do not write English, which `[local] multilingual` turns on."""
