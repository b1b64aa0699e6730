"""Opening, writing, finding and downloading files."""
