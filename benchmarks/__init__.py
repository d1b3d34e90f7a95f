"""Programs that measure the nodes, too slow or too noisy for the tests. See docs/ros.md."""
