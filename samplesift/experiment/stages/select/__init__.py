"""`select`: smaller training sets by `sift` and by the paper's methods, beside a random control."""
