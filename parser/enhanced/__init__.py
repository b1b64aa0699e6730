"""Enhanced Universal Dependencies, derived from basic trees."""
