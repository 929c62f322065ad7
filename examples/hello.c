#include <par/par.h>
#include <stdio.h>

int main(void) {
    float keys[] = {3.5f, -1.0f, 2.0f, 0.5f};
    if (par_sort(NULL, par_host_array(keys, 4, PAR_F32), PAR_ASCENDING) != PAR_OK) {
        fprintf(stderr, "%s\n", par_last_error());
        return 1;
    }
    printf("%g %g %g %g, sorted on %s\n", keys[0], keys[1], keys[2], keys[3], par_last_backend());
    return 0;
}
