"""`select`: smaller training sets by the paper's methods, beside a random control."""
