"""Images in, class out: readers, normalisation, features and recognisers."""
