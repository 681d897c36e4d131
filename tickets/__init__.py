"""The help desk. It is whole without any model."""
