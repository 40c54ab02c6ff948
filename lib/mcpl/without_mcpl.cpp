// Stands in for this folder in a build without MCPL.
