"""Pure planning: prices, needs and limits in, a plan out."""
