"""Configs, manifests and what users type, as frozen, validated objects."""
