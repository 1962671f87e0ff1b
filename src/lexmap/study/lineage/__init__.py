"""What made each result: its inputs' content, its settings and its code. See docs/reruns.md."""
