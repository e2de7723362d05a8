"""The audit: wrong labels, outliers, copies, and classes that look like one."""
