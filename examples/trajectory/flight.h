#ifndef FLIGHT_H
#define FLIGHT_H

/* From the speed, elevation, backspin and two components of the wind, to the place of landing. Nonzero if the
 * ball does not land within a minute. */
int fly(const double *shot, double *place);

#endif
