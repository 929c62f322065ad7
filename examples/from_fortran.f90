! Calls libpar through iso_c_binding: sorts a million numbers and sums them.
program from_fortran
    use, intrinsic :: iso_c_binding
    implicit none

    type, bind(c) :: par_array
        type(c_ptr) :: data
        integer(c_size_t) :: size
        integer(c_ptrdiff_t) :: stride = 0
        integer(c_int32_t) :: type
        integer(c_int32_t) :: space = 0
    end type

    integer(c_int32_t), parameter :: par_f64 = 10, par_ascending = 0, par_op_sum = 1

    interface
        integer(c_int32_t) function par_sort(context, keys, order) bind(c)
            import
            type(c_ptr), value :: context
            type(par_array), value :: keys
            integer(c_int32_t), value :: order
        end function
        integer(c_int32_t) function par_reduce(context, in, out, op, init) bind(c)
            import
            type(c_ptr), value :: context, op, init
            type(par_array), value :: in, out
        end function
        type(c_ptr) function par_op_builtin(which) bind(c)
            import
            integer(c_int32_t), value :: which
        end function
        type(c_ptr) function par_last_error() bind(c)
            import
        end function
        type(c_ptr) function par_last_backend() bind(c)
            import
        end function
        integer(c_size_t) function strlen(chars) bind(c)
            import
            type(c_ptr), value :: chars
        end function
    end interface

    integer, parameter :: n = 1000000
    real(c_double), allocatable, target :: x(:)
    real(c_double), target :: total
    type(par_array) :: keys
    integer :: i

    allocate (x(n))
    do i = 1, n
        x(i) = mod(7919_c_int64_t*i, int(n, c_int64_t))
    end do
    keys = par_array(data=c_loc(x), size=n, type=par_f64)

    call check(par_sort(c_null_ptr, keys, par_ascending))
    call check(par_reduce(c_null_ptr, keys, par_array(data=c_loc(total), size=1, type=par_f64), &
                          par_op_builtin(par_op_sum), c_null_ptr))
    print '(a, l1, a, f0.1, 2a)', 'in order: ', all(x(2:) > x(:n - 1)), ', sum: ', total, ', on ', text(par_last_backend())

contains

    function text(pointer)
        type(c_ptr), intent(in) :: pointer
        character(:), allocatable :: text
        character(kind=c_char), pointer :: chars(:)
        call c_f_pointer(pointer, chars, [strlen(pointer)])
        text = transfer(chars, repeat(' ', size(chars)))
    end function

    subroutine check(status)
        integer(c_int32_t), intent(in) :: status
        if (status /= 0) error stop text(par_last_error())
    end subroutine

end program
