; Changes that the audit must not report. Each case is cut out and run alone, with the pipeline on
; its first line, after these declarations. A TOTALS line must be part of the summary.
; The audit must warn of exactly the cases that are marked as having no profile.
target triple = "x86_64-unknown-linux-gnu"
declare void @work()
declare void @other()
declare i1 @more()
!0 = !{!"function_entry_count", i64 1000}
!1 = !{!"branch_weights", i32 1000, i32 1000}
!9 = !{!"branch_weights", i32 9000, i32 1000}

; CASE calls that only read or only write are hoisted: loop-mssa(licm)
; TOTALS licm: 0 graphs changed, 0 callees compared
declare i32 @pure(i32) speculatable nounwind willreturn memory(none)
declare void @set(ptr) nounwind willreturn memory(argmem: write)
declare i32 @llvm.ctpop.i32(i32)
define i32 @f(i32 %x, ptr %p) !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = call i32 @pure(i32 %x)
  %b = call i32 @llvm.ctpop.i32(i32 %a)
  call void @set(ptr %p)
  %next = add i32 %i, %b
  %again = icmp ult i32 %next, %a
  br i1 %again, label %loop, label %done, !prof !9
done:
  ret i32 %next
}

; CASE a library call is made from another: instcombine
@line = constant [4 x i8] c"hi\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
define void @f(ptr %text) !prof !0 {
  call i32 (ptr, ...) @printf(ptr @line)
  call i32 (ptr, ...) @printf(ptr %text, i32 1)
  call i32 @puts(ptr %text)
  ret void
}

; CASE an indirect call becomes direct: instcombine
@target = constant ptr @work
define void @f(ptr %unknown) !prof !0 {
  %known = load ptr, ptr @target
  call void %known()
  call void %unknown()
  call void @work()
  ret void
}

; CASE the profile took a branch that is folded: simplifycfg
; TOTALS simplifycfg: 1 graphs changed, 1 callees compared, 1 unavoidable
define void @f() !prof !0 {
entry:
  br i1 true, label %live, label %done, !prof !1
live:
  call void @work()
  br label %done
done:
  ret void
}

; CASE a dead call is deleted and its block stays: instcombine
define void @f(i32 %x) !prof !0 {
entry:
  call void @work()
  %never = icmp ult i32 %x, 0
  br i1 %never, label %dead, label %done, !prof !1
dead:
  call void @work()
  br label %done
done:
  ret void
}

; CASE threading sends more along an edge than the profile did: jump-threading
define void @f(i1 %first, i1 %second) !prof !0 {
entry:
  br i1 %first, label %known, label %unknown, !prof !1
known:
  call void @other()
  br label %test
unknown:
  %answer = call i1 @more()
  br label %test
test:
  %go = phi i1 [ true, %known ], [ %answer, %unknown ]
  br i1 %go, label %rare, label %done, !prof !{!"branch_weights", i32 100, i32 900}
rare:
  call void @work()
  br label %done
done:
  ret void
}

; CASE the profile has 10 trips and the code has 3: loop-unroll-full
define void @f() !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work()
  %next = add nuw i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done, !prof !9
done:
  ret void
}

; CASE a stale weight leads only to unreachable: loop-unroll-full
define void @f() !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @work()
  %next = add nuw i32 %i, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %latch, label %done, !prof !1
latch:
  br label %loop
done:
  call void @other()
  ret void
}

; CASE a call turns out not to return: simplifycfg
declare void @stop() noreturn
define void @f(i1 %bad) !prof !0 {
entry:
  br i1 %bad, label %fail, label %done
fail:
  call void @stop()
  br label %done
done:
  call void @work()
  ret void
}

; CASE a loop is deleted: loop-deletion
define void @f(i32 %n) mustprogress !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done, !prof !9
done:
  call void @work()
  ret void
}

; CASE recursion becomes a loop: tailcallelim
; TOTALS tailcallelim: 1 graphs changed, 2 callees compared, 0 unavoidable
define void @f() !prof !0 {
entry:
  call void @work()
  %again = call i1 @more()
  br i1 %again, label %recurse, label %done, !prof !{!"branch_weights", i32 750, i32 250}
recurse:
  tail call void @f()
  ret void
done:
  ret void
}

; CASE a callee that may stop is inlined and deleted: inline
define internal void @check() !prof !0 {
entry:
  %good = call i1 @more()
  br i1 %good, label %done, label %fail, !prof !9
fail:
  call void @other()
  unreachable
done:
  call void @work()
  ret void
}
declare void @later()
define void @f() !prof !0 {
  call void @work()
  call void @check()
  call void @later()
  ret void
}

; CASE a hot target is promoted: pgo-icall-prom
define void @target() !prof !0 {
  call void @other()
  ret void
}
; The value profile names @target by the MD5 of its name.
define void @f(ptr %callee) !prof !0 {
  call void @target()
  call void %callee(), !prof !{!"VP", i32 0, i64 1000, i64 -2747246343000183230, i64 900}
  ret void
}

; CASE a module pass adds calls: sancov-module -sanitizer-coverage-level=1 -sanitizer-coverage-trace-pc
declare void @__sanitizer_cov_trace_pc()
define void @f() !prof !0 {
  call void @__sanitizer_cov_trace_pc()
  ret void
}

; CASE a function has no profile: lower-switch
; NO PROFILE
define void @f(i32 %kind) {
entry:
  switch i32 %kind, label %done [ i32 1, label %hit  i32 5, label %hit ]
hit:
  call void @work()
  br label %done
done:
  ret void
}

; CASE a function has only expectations: lower-switch
; NO PROFILE
define void @f(i32 %kind) {
entry:
  switch i32 %kind, label %done [ i32 1, label %hit ], !prof !{!"branch_weights", !"expected", i32 2000, i32 1}
hit:
  call void @work()
  br label %done
done:
  ret void
}

; CASE a function never ran: lower-switch
; NO PROFILE
define void @f(i32 %kind) !prof !{!"function_entry_count", i64 0} {
entry:
  switch i32 %kind, label %done [ i32 1, label %hit ], !prof !9
hit:
  call void @work()
  br label %done
done:
  ret void
}

; CASE a branch had no weights to lose: lower-switch
define void @f(i32 %kind) !prof !0 {
entry:
  switch i32 %kind, label %done [ i32 1, label %hit  i32 5, label %hit ]
hit:
  call void @work()
  br label %done
done:
  ret void
}

; CASE an endless loop is unrolled: loop-unroll -unroll-count=2
define void @f() !prof !0 {
entry:
  br label %loop
loop:
  call void @work()
  br label %loop
}

; CASE less than half a call in the whole profile: lower-switch
define void @f(i1 %rare, i32 %kind) !prof !0 {
entry:
  br i1 %rare, label %choose, label %done, !prof !{!"branch_weights", i32 1, i32 9999}
choose:
  switch i32 %kind, label %done [ i32 1, label %hit ], !prof !9
hit:
  call void @work()
  br label %done
done:
  ret void
}
