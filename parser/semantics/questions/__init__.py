"""Questions as patterns, their triples, and SPARQL."""
