// Elementary functions that give the same bits on every processor. The C library's and NumPy's pick
// their code by processor. These use only operations that IEEE 754 rounds exactly, and are good to
// a few units in the last place.
#pragma once

namespace thalweg::portable {

double exp(double x);
double expm1(double x);
double log(double x);
/// For a base of 0 or more. The error grows with the size of the result's logarithm.
double pow(double base, double exponent);
double cbrt(double x);
double tanh(double x);
/// For lengths from 1e-150 to 1e150.
double hypot(double x, double y);

/// For angles of up to a million radians. Beyond that, the error is the angle's own last place.
double sin(double angle);
double cos(double angle);
double tan(double angle);
double atan2(double y, double x);

}  // namespace thalweg::portable
