//! How the planner finds its tools, and what it tells the model of them.
