# The compiler driver.
